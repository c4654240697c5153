//! Places boxes and arrows in layers from top to bottom, after Sugiyama, Tagawa and Toda.
//!
//! Boxes lie in the even layers. An arrow has a cell of its own in each layer that it crosses, and its label lies beside
//! it in one of them, so nothing can overlap.

const CELL_GAP: f64 = 26.0;
const LAYER_GAP: f64 = 34.0;
const SWEEPS: usize = 12;
const PORT_MARGIN: f64 = 14.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// An arrow to place: its boxes and the width and height of its label.
pub(super) struct Link {
    pub ends: [usize; 2],
    pub label: [f64; 2],
}

pub(super) struct Route {
    /// From tail to head. The arrow runs vertically through each.
    pub points: Vec<[f64; 2]>,
    pub label: Rect,
}

pub(super) struct Layout {
    pub boxes: Vec<Rect>,
    pub routes: Vec<Route>,
    pub size: [f64; 2],
}

/// A box, or an arrow's passage through a layer.
#[derive(Default)]
struct Cell {
    layer: usize,
    size: [f64; 2],
    /// How far from its left edge arrows meet it.
    anchor: f64,
    /// The place of the anchor.
    x: f64,
    /// The cells that it is joined to above and below.
    neighbours: [Vec<usize>; 2],
}

/// The layer of each box. Boxes are ordered by their distance from the roots, and arrows against that order run upward.
fn ranks(count: usize, links: &[Link], roots: &[usize]) -> Vec<usize> {
    let mut order: Vec<usize> = Vec::new();
    let mut next = 0;
    for root in roots.iter().copied().chain(0..count) {
        order.extend((!order.contains(&root)).then_some(root));
        while let Some(&from) = order.get(next) {
            for link in links.iter().filter(|link| link.ends[0] == from) {
                order.extend((!order.contains(&link.ends[1])).then_some(link.ends[1]));
            }
            next += 1;
        }
    }
    let neighbours = |node: usize| {
        let joined = links.iter().filter(move |link| link.ends.contains(&node));
        joined.map(move |link| link.ends[usize::from(link.ends[0] == node)])
    };
    let mut ranks = vec![0; count];
    for (place, &node) in order.iter().enumerate() {
        let above = neighbours(node).filter(|other| order[..place].contains(other));
        ranks[node] = above.map(|other| ranks[other] + 2).max().unwrap_or(0);
    }
    ranks
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> Option<f64> {
    let count = values.len();
    (count > 0).then(|| values.sum::<f64>() / count as f64)
}

fn crossings(cells: &[Cell], layers: &[Vec<usize>]) -> usize {
    let in_layer = |layer: &Vec<usize>| {
        let each = layer.iter().flat_map(|&cell| cells[cell].neighbours[1].iter().map(move |&below| (cell, below)));
        let lines: Vec<_> = each.map(|(above, below)| (cells[above].x, cells[below].x)).collect();
        lines.iter().map(|a| lines.iter().filter(|b| a.0 < b.0 && a.1 > b.1).count()).sum::<usize>()
    };
    layers.iter().map(in_layer).sum()
}

/// Sorts each layer by where its cells' neighbours are, and keeps the order with the fewest crossings.
fn untangle(cells: &mut [Cell], layers: &mut Vec<Vec<usize>>) {
    let number = |cells: &mut [Cell], layer: &[usize]| {
        layer.iter().enumerate().for_each(|(place, &cell)| cells[cell].x = (place as f64 + 0.5) / layer.len() as f64);
    };
    layers.iter().for_each(|layer| number(cells, layer));
    let mut best = (crossings(cells, layers), layers.clone());
    for sweep in 0..SWEEPS {
        let (side, count) = (sweep % 2, layers.len());
        for step in 0..count {
            let layer = &mut layers[if side == 0 { step } else { count - 1 - step }];
            let pull = |cell: usize| {
                mean(cells[cell].neighbours[side].iter().map(|&other| cells[other].x)).unwrap_or(cells[cell].x)
            };
            // Turning ties round now and then gets out of orders that no single sweep improves.
            if sweep % 4 >= 2 {
                layer.reverse();
            }
            layer.sort_by(|&a, &b| pull(a).total_cmp(&pull(b)));
            number(cells, layer);
        }
        let found = crossings(cells, layers);
        if found < best.0 {
            best = (found, layers.clone());
        }
    }
    *layers = best.1;
}

/// Moves a layer's cells as near to their neighbours as their order and widths allow: cells that push against each
/// other are pooled into a block, which lies at the mean of their wishes.
fn align(cells: &mut [Cell], layer: &[usize]) {
    let mut offsets = Vec::new();
    let mut blocks: Vec<(f64, usize)> = Vec::new();
    let mut left = 0.0;
    for cell in layer.iter().map(|&cell| &cells[cell]) {
        let near: Vec<_> = cell.neighbours.iter().flatten().map(|&other| cells[other].x).collect();
        offsets.push(left + cell.anchor);
        let mut block = (mean(near.into_iter()).unwrap_or(cell.x) - left - cell.anchor, 1);
        while let Some(last) = blocks.pop_if(|last| last.0 / last.1 as f64 > block.0 / block.1 as f64) {
            block = (last.0 + block.0, last.1 + block.1);
        }
        blocks.push(block);
        left += cell.size[0] + CELL_GAP;
    }
    let shifts = blocks.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    layer.iter().zip(offsets).zip(shifts).for_each(|((&cell, offset), shift)| cells[cell].x = offset + shift);
}

/// Lines an arrow's cells up, in runs as long as the room beside them allows.
fn straighten(cells: &mut [Cell], layers: &[Vec<usize>], passage: &[usize]) {
    let room = |cell: usize| {
        let (own, layer) = (&cells[cell], &layers[cells[cell].layer]);
        let place = layer.iter().position(|&other| other == cell).unwrap_or(0);
        let [left, right] =
            [place.wrapping_sub(1), place + 1].map(|place| layer.get(place).map(|&other| &cells[other]));
        let least = left.map_or(f64::NEG_INFINITY, |left| left.x - left.anchor + left.size[0] + CELL_GAP);
        let most = right.map_or(f64::INFINITY, |right| right.x - right.anchor - CELL_GAP - own.size[0]);
        (least.min(own.x), most.max(own.x))
    };
    let mut runs: Vec<(Vec<usize>, f64, f64)> = Vec::new();
    for (cell, (least, most)) in passage.iter().map(|&cell| (cell, room(cell))) {
        match runs.last_mut() {
            Some((run, low, high)) if least.max(*low) <= most.min(*high) => {
                run.push(cell);
                (*low, *high) = (least.max(*low), most.min(*high));
            }
            _ => runs.push((vec![cell], least, most)),
        }
    }
    for (run, least, most) in runs {
        let x = mean(run.iter().map(|&cell| cells[cell].x)).unwrap_or_default().clamp(least, most);
        run.into_iter().for_each(|cell| cells[cell].x = x);
    }
}

/// Where an arrow from `toward` meets the top (`side` 0) or bottom of a box. Arrows keep their order and their distance.
fn port(cells: &[Cell], node: usize, side: usize, toward: usize) -> f64 {
    let cell = &cells[node];
    let mut others = cell.neighbours[side].clone();
    others.sort_by(|&a, &b| cells[a].x.total_cmp(&cells[b].x));
    let reach = (cell.anchor - PORT_MARGIN).max(0.0);
    let gap = (2.0 * reach / others.len() as f64).min(CELL_GAP);
    let mut least = cell.x - reach;
    for (place, &other) in others.iter().enumerate() {
        let most = cell.x + reach - gap * (others.len() - 1 - place) as f64;
        let x = cells[other].x.max(least).min(most);
        if other == toward {
            return x;
        }
        least = x + gap;
    }
    cell.x
}

/// The cells that an arrow passes, from its upper box to its lower one.
struct Chain {
    cells: Vec<usize>,
    /// The cell that holds its label.
    label: usize,
    is_upward: bool,
}

/// Gives an arrow a cell in each layer between its boxes.
fn thread(cells: &mut Vec<Cell>, ranks: &[usize], link: &Link) -> Chain {
    let is_upward = ranks[link.ends[0]] > ranks[link.ends[1]];
    let [top, bottom] = if is_upward { [link.ends[1], link.ends[0]] } else { link.ends };
    // The label lies next to the state that the arrow leaves.
    let label_layer = if is_upward { ranks[bottom] - 1 } else { ranks[top] + 1 };
    let mut chain = vec![top];
    for layer in ranks[top] + 1..ranks[bottom] {
        chain.push(cells.len());
        cells.push(Cell { layer, size: if layer == label_layer { link.label } else { [0.0; 2] }, ..Cell::default() });
    }
    chain.push(bottom);
    for pair in chain.windows(2) {
        cells[pair[0]].neighbours[1].push(pair[1]);
        cells[pair[1]].neighbours[0].push(pair[0]);
    }
    Chain { label: chain[label_layer - ranks[top]], cells: chain, is_upward }
}

/// The top and the bottom of each layer.
fn bands(cells: &[Cell], layers: &[Vec<usize>]) -> Vec<[f64; 2]> {
    let (mut bands, mut top) = (Vec::new(), 0.0);
    for layer in layers {
        let height = layer.iter().map(|&cell| cells[cell].size[1]).fold(0.0, f64::max);
        bands.push([top, top + height]);
        // Arrows that go far sideways need more height to stay apart.
        let sideways = layer.iter().flat_map(|&cell| cells[cell].neighbours[1].iter().map(move |&below| (cell, below)));
        let widest = sideways.map(|(above, below)| (cells[above].x - cells[below].x).abs()).fold(0.0, f64::max);
        top += height + LAYER_GAP + (widest / 12.0).min(LAYER_GAP);
    }
    bands
}

/// Lays out boxes of these widths and heights, with the `roots` on top. No link may join a box to itself.
pub(super) fn lay_out(sizes: &[[f64; 2]], links: &[Link], roots: &[usize]) -> Layout {
    let ranks = ranks(sizes.len(), links, roots);
    let boxed = |(&size, &layer): (&[f64; 2], &usize)| Cell { layer, size, anchor: size[0] / 2.0, ..Cell::default() };
    let mut cells: Vec<_> = sizes.iter().zip(&ranks).map(boxed).collect();
    let chains: Vec<_> = links.iter().map(|link| thread(&mut cells, &ranks, link)).collect();
    let mut layers = vec![Vec::new(); ranks.iter().max().map_or(0, |last| last + 1)];
    cells.iter().enumerate().for_each(|(index, cell)| layers[cell.layer].push(index));
    untangle(&mut cells, &mut layers);
    for _ in 0..4 * SWEEPS {
        layers.iter().chain(layers.iter().rev()).for_each(|layer| align(&mut cells, layer));
    }
    for Chain { cells: chain, .. } in chains.iter().cycle().take(3 * chains.len()) {
        straighten(&mut cells, &layers, &chain[1..chain.len() - 1]);
    }
    let left = cells.iter().map(|cell| cell.x - cell.anchor).fold(f64::INFINITY, f64::min);
    cells.iter_mut().for_each(|cell| cell.x -= left);
    let width = cells.iter().map(|cell| cell.x - cell.anchor + cell.size[0]).fold(0.0, f64::max);
    let bands = bands(&cells, &layers);
    let rect = |cell: &Cell| {
        let ([top, bottom], [width, height]) = (bands[cell.layer], cell.size);
        Rect { x: cell.x - cell.anchor, y: (top + bottom - height) / 2.0, width, height }
    };
    let route = |Chain { cells: chain, label, is_upward }| {
        let (top, bottom) = (chain[0], chain[chain.len() - 1]);
        let (leaves, arrives) = (port(&cells, top, 1, chain[1]), port(&cells, bottom, 0, chain[chain.len() - 2]));
        let (above, below) = (rect(&cells[top]), rect(&cells[bottom]));
        let mut points = vec![[leaves, above.y + above.height], [leaves, bands[ranks[top]][1]]];
        for cell in chain[1..chain.len() - 1].iter().map(|&cell| &cells[cell]) {
            points.extend(bands[cell.layer].map(|y| [cell.x, y]));
        }
        points.extend([[arrives, bands[ranks[bottom]][0]], [arrives, below.y]]);
        points.dedup();
        if is_upward {
            points.reverse();
        }
        Route { points, label: rect(&cells[label]) }
    };
    let size = [width, bands.last().map_or(0.0, |[_, bottom]| *bottom)];
    Layout {
        boxes: cells[..sizes.len()].iter().map(rect).collect(),
        routes: chains.into_iter().map(route).collect(),
        size,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_overlaps_and_arrows_touch_their_boxes() {
        let sizes: Vec<_> =
            (0..7).map(|index| [60.0 + 30.0 * f64::from(index), 90.0 - 8.0 * f64::from(index)]).collect();
        let pairs = (0..7).flat_map(|from| (0..7).map(move |to| [from, to]));
        let link = |ends: [usize; 2]| Link { ends, label: [40.0 + 20.0 * ends[1] as f64, 15.0 + 5.0 * ends[0] as f64] };
        let links: Vec<_> = pairs.filter(|[from, to]| from != to && (from * 3 + to) % 4 == 0).map(link).collect();
        let layout = lay_out(&sizes, &links, &[0]);
        let all: Vec<_> = layout.boxes.iter().chain(layout.routes.iter().map(|route| &route.label)).collect();
        for (index, a) in all.iter().enumerate() {
            let is_apart = |b: &&Rect| {
                a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y
            };
            assert!(all[..index].iter().all(is_apart), "{a:?}");
            assert!(a.x > -0.01 && a.x + a.width < layout.size[0] + 0.01);
        }
        for (link, route) in links.iter().zip(&layout.routes) {
            for (node, [x, y]) in link.ends.into_iter().zip([route.points[0], route.points[route.points.len() - 1]]) {
                let rect = layout.boxes[node];
                assert!(rect.x < x && x < rect.x + rect.width && (y == rect.y || y == rect.y + rect.height));
            }
        }
    }
}
