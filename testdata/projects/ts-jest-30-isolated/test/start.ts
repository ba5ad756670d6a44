import { greet } from '../src/greeter';

export default async function start(): Promise<void> {
  process.env.GREETING = greet('setup');
}
