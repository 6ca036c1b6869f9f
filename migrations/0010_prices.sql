-- Prices that replace or add to the built-in list. Costs are worked out on reading, so a change reprices all history.
CREATE TABLE price_overrides (
    model text PRIMARY KEY,
    -- A price.Model.
    prices jsonb NOT NULL
);
