// Serves the catalogue, the basket and the checkout.
export const PORT = 8080;
