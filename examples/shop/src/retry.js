import { cartTotal } from "./cart.js";

export async function retryPayment(order, gateway) {
  return gateway.charge(order.id, cartTotal(order.items));
}
