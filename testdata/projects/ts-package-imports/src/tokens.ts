export { JsonWebTokenError, JwtPayload, sign, verify } from 'jsonwebtoken';
