// shall relation 1
// requirement: BRK-1
// statement: In `simulate`, raising `speed` never lowers `stopping_distance`, and does change it.
// origin: monotonic

CREATE(Input(1), draw("simulate").including("speed"));
for step in Input(1).steps("speed") {
    CREATE(Input(2), Input(1).shift("speed", step));
    IMPLIES(AND(Output(1).ok(), Output(2).ok()), at_least(Output(2).number("stopping_distance"), Output(1).number("stopping_distance")));
    SOMETIMES(AND(Output(1).ok(), Output(2).ok()), Output(2).number("stopping_distance") != Output(1).number("stopping_distance"));
}
