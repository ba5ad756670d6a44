process.env.SHOP = 'Test';
const assert = require('assert');
const request = require('supertest');
const sinon = require('sinon');
const app = require('../src/app');
const orders = require('@services/orders');

describe('orders', () => {
  afterEach(() => sinon.restore());

  it('gives each an id', async () => {
    const { body } = await request(app).post('/orders').expect(200);
    assert.strictEqual(body.id.length, 36);
  });

  it('answers with what the service made', async () => {
    sinon.stub(orders, 'create').resolves({ id: app.locals.shop });
    await request(app).post('/orders').expect({ id: 'Test' });
  });
});
