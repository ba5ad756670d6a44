class Req { get query() { return { a: 1 }; } }
function sanitize(req) { req.query = { a: 2 }; }
const r = new Req(); sanitize(r); console.log(r.query);
