export { a, FirstLetterOfTheAlphabet, Letter } from "./a-of-all-26";
