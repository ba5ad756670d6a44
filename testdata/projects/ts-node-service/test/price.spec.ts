import assert from 'assert';
import proxyquire from 'proxyquire';
import sinon from 'sinon';
import { convert } from '../src';
import * as rates from '../src/rates';

describe('convert', () => {
  afterEach(() => sinon.restore());

  it('takes a stub', () => {
    sinon.stub(rates, 'rate').returns(5);
    assert.strictEqual(convert({ amount: 2, currency: 'EUR' }), 10);
  });

  it('takes another module', () => {
    const price = proxyquire('../src/price', { './rates': { rate: () => 7 } });
    assert.strictEqual(price.convert({ amount: 2, currency: 'EUR' }), 14);
  });
});
