export type Letter = string
export type FirstLetterOfTheAlphabet = Letter
export const a: Letter = 'a'
