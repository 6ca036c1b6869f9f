-- A 'password' link is an invitation or a reset: it lets its holder choose a password.
ALTER TABLE sign_in_links ADD purpose text NOT NULL DEFAULT 'sign-in' CHECK (purpose IN ('sign-in', 'password'));

-- Recent attempts at something that can be guessed. The key is a hash of what is counted.
CREATE TABLE attempts (
    key bytea PRIMARY KEY,
    -- A hash of the account that was tried, if any, so that recovery can clear its rows.
    account bytea NOT NULL,
    count integer NOT NULL,
    resets_at timestamptz NOT NULL
);
CREATE INDEX attempts_by_time ON attempts (resets_at);

-- Machines that wait for a person to confirm their short code in a browser.
CREATE TABLE joins (
    hash bytea PRIMARY KEY,
    code text NOT NULL UNIQUE,
    name text NOT NULL,
    address text NOT NULL,
    expires_at timestamptz NOT NULL,
    -- Who answered, and what.
    user_id integer REFERENCES users ON DELETE CASCADE,
    approved boolean NOT NULL DEFAULT false
);
