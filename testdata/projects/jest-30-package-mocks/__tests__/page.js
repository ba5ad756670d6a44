const page = require("@/page");
const service = require("@/service");

jest.mock("@/service");
jest.mock("@/cache");

test("shows the degrees", async () => {
  service.degrees.mockResolvedValue(3);
  expect(await page("Oslo")).toBe("Oslo: 3");
});
