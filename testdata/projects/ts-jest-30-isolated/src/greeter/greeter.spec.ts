import { greet } from '.';

jest.mock('../currency');

it('uses the manual mock', () => {
  expect(greet('ada')).toBe('Hello, ada: 3 XXX');
});

it('loads the real module again', () => {
  jest.isolateModules(() => {
    jest.dontMock('../currency');
    expect(require('./index').greet('bo')).toBe('Hello, bo: 3 EUR');
  });
});
