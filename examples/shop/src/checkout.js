import { cartTotal } from "./cart.js";

export async function placeOrder(order, gateway) {
  const amount = cartTotal(order.items);
  return gateway.charge(order.id, amount);
}
