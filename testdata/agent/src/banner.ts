export default function banner(): string {
  return 'The shop.';
}
