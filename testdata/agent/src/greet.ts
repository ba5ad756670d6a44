export default function greet(name: string, word: string): string {
  return `${word}, ${name}!`;
}
