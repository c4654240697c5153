int half(int x) { return x < 0 ? 0 : x / 2; }
