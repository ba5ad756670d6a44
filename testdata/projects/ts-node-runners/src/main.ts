import { convert, name } from '.';

if (require.main === module) {
  console.log(name(), convert({ amount: Number(process.argv[2]), currency: 'EUR' }));
}
