import NodeEnvironment from 'jest-environment-node';

export default class Environment extends NodeEnvironment {
  async setup(): Promise<void> {
    await super.setup();
    this.global.process.env.PLACE = 'custom';
  }
}
