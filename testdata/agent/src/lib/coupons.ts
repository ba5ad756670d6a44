export const coupons = ['SPRING'];
