//! The parts of an object that a test sets: its fields and the elements of its arrays.

use super::leaves::{has_pointers, is_standard, subscripts};
use super::objects::has_constructor;
use super::pairs::Spot;
use super::shaper::{Shaped, Shaper};
use super::slot::{Role, Slot};
use super::{Excuse, Member, Shape};
use crate::ir::Node;
use crate::ir::types::{Class, Kind, Type, fields, is_public};
use crate::unit::contract::{Contract, Rule};

impl<'a> Shaper<'a> {
    fn member(&self, path: String, ty: Type, shape: Shape) -> Member {
        let cast = ty.is_const().then(|| {
            ty.unqualified().declare("*", self.language).filter(|_| ty.target().is_none()).unwrap_or("void **".into())
        });
        Member::Value(path, shape, cast)
    }

    /// The parts of an object that a test sets. Those for which no value can be made stay zero.
    pub fn members(&mut self, path: &str, spot: &Spot<'a>, depth: usize) -> Vec<Member> {
        match spot.ty.kind(self.language) {
            _ if self.is_full() => {
                self.excuse_all(Excuse::Inconsistent);
                Vec::new()
            }
            Kind::Array(element, dimensions) => match (element.kind(self.language), &dimensions[..]) {
                (Kind::Number(number), &[length]) if number.is_byte() && length > 0 => {
                    let is_text = number.class == Class::Char;
                    let slot =
                        Slot::bytes(number, (length - usize::from(is_text)).min(400), is_text, None, &self.landmarks);
                    vec![Member::Bytes(path.into(), self.add(slot))]
                }
                (kind, _) => {
                    let elements = subscripts(&dimensions, if matches!(kind, Kind::Number(_)) { 16 } else { 4 });
                    elements
                        .iter()
                        .flat_map(|subscript| {
                            self.members(&format!("{path}{subscript}"), &Spot::new(&spot.name, element), depth)
                        })
                        .collect()
                }
            },
            Kind::Record(record) if !has_constructor(record) && !is_standard(record) => {
                self.fields(path, record, depth)
            }
            _ => self
                .value(spot, depth)
                .map(|shape| {
                    self.member(path.into(), if path.is_empty() { spot.ty.unqualified() } else { spot.ty }, shape)
                })
                .into_iter()
                .collect(),
        }
    }

    /// What the comments demand of a field.
    pub fn rule_of_field(&self, name: &str, node: Node, names: &[String]) -> Rule {
        let unit = self.context.survey.unit;
        let comment = unit.text_of(node).map(|text| text.comment_on(node.line())).unwrap_or_default();
        let own =
            Contract::of(&format!("@param {name} {}", comment.replace('\n', " "))).rule(name, names, &unit.constants);
        let of_function = self
            .contract
            .filter(|_| own == Rule::default())
            .map(|contract| contract.rule(name, names, &unit.constants));
        of_function.unwrap_or(own)
    }

    pub fn fields(&mut self, path: &str, record: Node<'a>, depth: usize) -> Vec<Member> {
        let all: Vec<_> = fields(record)
            .into_iter()
            .filter(|field| is_public(field.node, record) && (!field.name.is_empty() || field.width.is_none()))
            .collect();
        let names: Vec<_> = all.iter().map(|field| field.name.clone()).collect();
        let spots: Vec<_> = all
            .iter()
            .map(|field| Spot {
                width: field.width,
                rule: self.rule_of_field(&field.name, field.node, &names),
                ..Spot::new(&field.name, field.ty)
            })
            .collect();
        let path_of =
            |spot: &Spot| if spot.name.is_empty() { path.to_owned() } else { format!("{path}.{}", spot.name) };
        self.within.push(record.id);
        let first_slot = self.slots.len();
        let members = if record.tag() == "union_type" {
            let alternatives: Vec<_> = spots.iter().map(|spot| self.members(&path_of(spot), spot, depth)).collect();
            if spots.iter().any(|spot| has_pointers(spot.ty, self.language)) {
                self.excuse_all(Excuse::Inconsistent);
            }
            vec![Member::Choice(
                self.add(Slot::choice(Role::Choice, 0, spots.len().max(1) as i128 - 1, 0)),
                alternatives,
            )]
        } else {
            let shapes = self.group(&spots, depth, true);
            let member = |(spot, shape): (&Spot<'a>, Option<Shaped>)| match shape {
                Some(Ok(shape)) if !matches!(spot.ty.kind(self.language), Kind::Reference(_)) => {
                    vec![self.member(path_of(spot), spot.ty, shape)]
                }
                Some(_) => Vec::new(),
                None => self.members(&path_of(spot), spot, depth),
            };
            spots.iter().zip(shapes).flat_map(member).collect()
        };
        self.within.pop();
        self.slots[first_slot..].iter_mut().for_each(|slot| slot.is_field = slot.role == Role::Value);
        members
    }
}
