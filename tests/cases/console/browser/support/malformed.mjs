export const fine = 1;
let = = 1;
