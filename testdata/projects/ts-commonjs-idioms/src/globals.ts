interface Greeting {
  text: string;
  options?: import('./options').Options;
}
