const Cache = require("@/cache");
const service = require("@/service");

jest.mock("@/cache");
jest.mock("@/station");

test("goes through the cache", async () => {
  const [cache] = Cache.mock.instances;
  cache.remember.mockResolvedValue(5);
  expect(await service.degrees("Oslo")).toBe(5);
});
