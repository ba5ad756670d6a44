const a = 1;
module /* m */ .exports = /* open */ { // head
  a, // short
  b /* key */ : /* value */ 2,
  /**
   * Doc.
   */
  c /* name */ () { return 3; },
  // tail
} /* close */;
