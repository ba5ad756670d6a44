// What a person asks of an agent, the calls that do it, and what must hold of the result.
//
// All but the migrations are about `testdata/agent`. Descriptions and errors are tuned on `PRACTICE` only.
// There (`--practice`), a small model fills in every argument that a description names, and copies
// an error's example word for word.

/**
 * @typedef {object} Task
 * @property {string} prompt
 * @property {[string, object][]} calls Each after the first builds on the patch before it.
 * @property {Record<string, RegExp>} [has] By file or folder.
 * @property {Record<string, RegExp>} [lacks]
 * @property {string[]} [gone]
 * @property {[string, string]} [prints] How the program's output changes.
 * @property {'small' | 'large'} [commonJs] The project to migrate, in the place of the shop.
 */

const rename = (file, symbol, name) => ['ast_rename_symbol', { file, symbol, new_name: name }];
const signature = (file, symbol, parameters) => ['ast_change_signature', { file, symbol, parameters }];
const moveSymbol = (file, symbol, to) => ['ast_move_symbol', { file, symbol, to }];
const rewrite = (pattern, replacement) => ['ast_rewrite', { pattern, replacement }];
const edit = (file, old, text) => ['source_edit', { file, old_text: old, new_text: text }];
const moveFile = (from, to) => ['ast_move_file', { from, to }];

/** @type {Task[]} */
export const TASKS = [
  {
    prompt: 'Rename the function formatPrice in src/lib/money.ts to formatAmount.',
    calls: [rename('src/lib/money.ts', 'formatPrice', 'formatAmount')],
    has: { 'src/main.ts': /formatAmount\(/ },
    lacks: { src: /formatPrice/ },
  },
  {
    prompt: 'The class Cart in src/cart.ts should be called Basket.',
    calls: [rename('src/cart.ts', 'Cart', 'Basket')],
    has: { 'src/main.ts': /new Basket\(/ },
  },
  {
    prompt: 'Rename the method total of the class Cart (src/cart.ts) to grandTotal.',
    calls: [rename('src/cart.ts', 'Cart.total', 'grandTotal')],
    has: { 'src/orders/invoice.ts': /\.grandTotal\(/ },
  },
  {
    prompt: 'In src/cart.ts, the property cents of Product should be named price.',
    calls: [rename('src/cart.ts', 'Product.cents', 'price')],
    has: { 'src/main.ts': /price: 450/ },
  },
  {
    prompt: 'Move the file src/greet.ts to src/lib/greet.ts.',
    calls: [moveFile('src/greet.ts', 'src/lib/greet.ts')],
    has: { 'src/main.ts': /lib\/greet/ },
  },
  {
    prompt: 'Rename the folder src/orders to src/billing.',
    calls: [moveFile('src/orders', 'src/billing')],
    has: { 'src/main.ts': /billing\/invoice/ },
  },
  {
    prompt: 'Move the function addTax out of src/cart.ts into a new file src/tax.ts.',
    calls: [moveSymbol('src/cart.ts', 'addTax', 'src/tax.ts')],
    has: { 'src/tax.ts': /TAX_RATE = [^]*function addTax/, 'src/cart.ts': /class Cart/ },
  },
  {
    prompt: 'Put the interface Product from src/cart.ts into src/types.ts.',
    calls: [moveSymbol('src/cart.ts', 'Product', 'src/types.ts')],
    has: { 'src/types.ts': /interface Product/, 'src/cart.ts': /class Cart/ },
  },
  {
    prompt: 'Swap the parameters of formatPrice(cents, currency) in src/lib/money.ts, so that currency comes first.',
    calls: [signature('src/lib/money.ts', 'formatPrice', 'currency, cents')],
    has: { 'src/main.ts': /formatPrice\('EUR', / },
  },
  {
    prompt: 'shippingCost(weight, country) in src/orders/shipping.ts never uses country. Remove that parameter.',
    calls: [signature('src/orders/shipping.ts', 'shippingCost', 'weight')],
    has: { 'src/main.ts': /shippingCost\(2\)/ },
  },
  {
    prompt: 'Give slugify(text) in src/lib/text.ts a second parameter, strict, which is false by default.',
    calls: [signature('src/lib/text.ts', 'slugify', 'text, strict = false')],
    has: { 'src/lib/text.ts': /slugify\(text: string, strict(: boolean)? = false\)/ },
  },
  {
    prompt: 'Remove all unused code from the project.',
    calls: [['ast_remove_unused', { remove: true }]],
    lacks: { src: /toDollars/ },
    gone: ['src/lib/coupons.ts'],
  },
  {
    prompt: 'Make the default export of src/greet.ts a named export.',
    calls: [['ast_change_imports', { style: 'named', path: 'src/greet.ts' }]],
    has: { 'src/main.ts': /\{ greet \}/ },
  },
  {
    prompt: 'Stop importing through the barrel file src/lib/index.ts. Import directly from the files.',
    calls: [['ast_change_imports', { style: 'direct', path: 'src/lib/index.ts' }]],
    lacks: { src: /lib\/index/ },
  },
  {
    prompt: 'Replace every Math.pow(a, b) with a ** b.',
    calls: [rewrite('Math.pow($A, $B)', '$A ** $B')],
    has: { 'src/lib/money.ts': /10 \*\* DECIMALS/ },
  },
  {
    prompt: 'Delete all console.debug calls.',
    calls: [rewrite('console.debug($$$A)', '')],
    lacks: { src: /console\.debug/ },
    prints: ['printing an invoice\n', ''],
  },
  {
    prompt: 'In src/orders/shipping.ts, change MAX_WEIGHT = 30 to MAX_WEIGHT = 1.',
    calls: [edit('src/orders/shipping.ts', '= 30', '= 1')],
    prints: ['EUR 200', 'EUR 100'],
  },
  {
    prompt: 'Delete the file src/lib/coupons.ts.',
    calls: [['source_edit', { file: 'src/lib/coupons.ts', delete: true }]],
    gone: ['src/lib/coupons.ts'],
  },
  {
    prompt: 'Rename slugify in src/lib/text.ts to toSlug, and then move toSlug to src/lib/slug.ts.',
    calls: [rename('src/lib/text.ts', 'slugify', 'toSlug'), moveSymbol('src/lib/text.ts', 'toSlug', 'src/lib/slug.ts')],
    has: { 'src/lib/slug.ts': /function toSlug/, 'src/lib/text.ts': /function truncate/ },
  },
  {
    prompt: 'Migrate this project from CommonJS to ES modules.',
    calls: [['ast_migrate_cjs_to_esm', {}]],
    lacks: { src: /require\(/ },
    commonJs: 'large',
  },
];

/** @type {Task[]} */
export const PRACTICE = [
  {
    prompt: 'truncate in src/lib/text.ts needs a better name: shorten.',
    calls: [rename('src/lib/text.ts', 'truncate', 'shorten')],
    has: { 'src/main.ts': /shorten\(/ },
  },
  {
    prompt: 'Rename Cart.addItem in src/cart.ts to add.',
    calls: [rename('src/cart.ts', 'Cart.addItem', 'add')],
    has: { 'src/main.ts': /cart\.add\(/ },
  },
  {
    prompt: 'Rename the constant DECIMALS in src/lib/money.ts to DIGITS.',
    calls: [rename('src/lib/money.ts', 'DECIMALS', 'DIGITS')],
    has: { 'src/lib/money.ts': /toFixed\(DIGITS/ },
  },
  {
    prompt: 'Rename src/lib/text.ts to src/lib/strings.ts.',
    calls: [moveFile('src/lib/text.ts', 'src/lib/strings.ts')],
    has: { 'src/lib/index.ts': /strings/ },
  },
  {
    prompt: 'Extract truncate from src/lib/text.ts to its own file, src/lib/truncate.ts.',
    calls: [moveSymbol('src/lib/text.ts', 'truncate', 'src/lib/truncate.ts')],
    has: { 'src/lib/truncate.ts': /function truncate/, 'src/lib/text.ts': /function slugify/ },
  },
  {
    prompt: 'Reorder the parameters of greet(name, word) in src/greet.ts to (word, name).',
    calls: [signature('src/greet.ts', 'greet', 'word, name')],
    has: { 'src/main.ts': /greet\('Hello', / },
  },
  {
    prompt: 'Add a parameter copies = 1 to the function invoice(cart) in src/orders/invoice.ts.',
    calls: [signature('src/orders/invoice.ts', 'invoice', 'cart, copies = 1')],
    has: { 'src/orders/invoice.ts': /cart: Cart, copies(: number)? = 1/ },
  },
  {
    prompt: 'Clean up the dead exports in src/lib/money.ts.',
    calls: [['ast_remove_unused', { path: 'src/lib/money.ts', remove: true }]],
    lacks: { src: /toDollars/ },
  },
  {
    prompt: 'src/banner.ts should not use export default. Use a named export.',
    calls: [['ast_change_imports', { style: 'named', path: 'src/banner.ts' }]],
    has: { 'src/main.ts': /\{ banner \}/ },
  },
  {
    prompt: 'Use x.includes(y) wherever the code has x.indexOf(y) !== -1.',
    calls: [rewrite('$X.indexOf($Y) !== -1', '$X.includes($Y)')],
    has: { 'src/cart.ts': /includes\(name\)/ },
  },
  {
    prompt: 'Change the text "The shop." in src/banner.ts to "Welcome."',
    calls: [edit('src/banner.ts', 'The shop.', 'Welcome.')],
    prints: ['The shop.', 'Welcome.'],
  },
  { prompt: 'Remove NOTES.md.', calls: [['source_edit', { file: 'NOTES.md', delete: true }]], gone: ['NOTES.md'] },
  {
    prompt: 'Turn every require into an import.',
    calls: [['ast_migrate_cjs_to_esm', {}]],
    lacks: { src: /require\(/ },
    commonJs: 'small',
  },
];
