export const extensionOfTheGreeting = '.txt';
