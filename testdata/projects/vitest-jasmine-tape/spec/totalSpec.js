describe('total', () => {
  it('adds the tax', function () {
    expect(this.till.total(4)).toBe(5);
  });
});
