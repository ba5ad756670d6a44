const axios = require("axios");
const { read } = require("@/station");

test("asks for the town", async () => {
  expect(await read("Oslo")).toBe(21);
  expect(axios.get).toHaveBeenCalledWith("/towns/Oslo");
});
