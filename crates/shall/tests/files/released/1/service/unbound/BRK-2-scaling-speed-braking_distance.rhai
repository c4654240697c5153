// shall relation 1
// requirement: BRK-2
// statement: In `simulate`, multiplying `speed` by 2 multiplies `braking_distance` by 4.
// origin: scaling

CREATE(Input(1), draw("simulate").including("speed"));
CREATE(Input(2), Input(1).scale("speed", 2));
IMPLIES(AND(Output(1).ok(), Output(2).ok()), scaled(Output(2).number("braking_distance"), Output(1).number("braking_distance"), 4));
