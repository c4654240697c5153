// shall relation 1
// requirement: BRK-1
// statement: In `brake`, raising `speed_kmh` never lowers `stopping_distance_m`, and does change it.
// origin: monotonic

CREATE(Input(1), draw("brake").including("speed_kmh"));
for step in Input(1).steps("speed_kmh") {
    CREATE(Input(2), Input(1).shift("speed_kmh", step));
    IMPLIES(AND(Output(1).ok(), Output(2).ok()), at_least(Output(2).number("stopping_distance_m"), Output(1).number("stopping_distance_m")));
    SOMETIMES(AND(Output(1).ok(), Output(2).ok()), Output(2).number("stopping_distance_m") != Output(1).number("stopping_distance_m"));
}
