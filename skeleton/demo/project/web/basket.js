// Draws the basket.
export const MAX_ITEMS = 40;
