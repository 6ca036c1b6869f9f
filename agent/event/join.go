package event

// The routes by which a machine with no token gets one. Both take JSON by POST, and no credentials.
const (
	// JoinPath takes a [JoinRequest] and answers with a [JoinOffer].
	JoinPath = "/api/v1/join"
	// JoinTokenPath takes a [JoinClaim] and answers with a [JoinAnswer].
	JoinTokenPath = "/api/v1/join/token" //nolint:gosec // A path, not a credential.
)

// JoinPage is where a person confirms a code, which it takes as the parameter "code".
const JoinPage = "/join"

// JoinRequest asks for a short code.
type JoinRequest struct {
	// Name labels the token: the name that the developer chose for the machine, or else its system.
	Name string `json:"name"`
}

// JoinOffer holds a code for a person and a secret for the machine.
type JoinOffer struct {
	Service string `json:"service"`
	Code    string `json:"code"`
	Secret  string `json:"secret"`
	// Seconds is how long both are good for.
	Seconds int `json:"seconds"`
}

// JoinClaim asks whether the code has been confirmed.
type JoinClaim struct {
	Secret string `json:"secret"`
}

// JoinAnswer says what became of a code.
type JoinAnswer struct {
	Service string    `json:"service"`
	State   JoinState `json:"state"`
	// Token is a ship token, given once, with [JoinApproved].
	Token string `json:"token,omitempty"`
}

// JoinState is how far a code has got.
type JoinState string

// The states.
const (
	JoinWaiting  JoinState = "waiting"
	JoinApproved JoinState = "approved"
	JoinDenied   JoinState = "denied"
	JoinExpired  JoinState = "expired"
)
