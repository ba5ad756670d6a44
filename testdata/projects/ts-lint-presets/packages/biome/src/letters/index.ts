export { a, type FirstLetterOfTheAlphabet, type Letter } from "./a-of-all-26";
