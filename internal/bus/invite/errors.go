package invite

import "errors"

// Why a machine can't join. Parse and Join wrap these, and add the remedy.
var (
	ErrNotAToken = errors.New("this is not a token")
	ErrCut       = errors.New("the token is cut short or altered")
	ErrExpired   = errors.New("the token has expired")
	ErrSpent     = errors.New("the token has no uses left")
	ErrRevoked   = errors.New("the token was revoked")
	ErrUnknown   = errors.New("the centre does not know the token")

	ErrUnreachable    = errors.New("the centre can't be reached")
	ErrWrongAuthority = errors.New("the server is not the centre that the token names")
	ErrCertificate    = errors.New("the centre's certificate is not valid here")
	ErrNoDesk         = errors.New("NATS is up, but nothing there answers requests to join")

	ErrIDTaken        = errors.New("the id belongs to another machine")
	ErrMachineRevoked = errors.New("this machine was revoked")
	ErrBadRequest     = errors.New("the centre can't read the request to join")
)

// Refusal is the desk's reason for saying no, as it is sent.
type Refusal string

// The refusals. Only after Busy is it worth asking again.
const (
	Expired        Refusal = "expired"
	Spent          Refusal = "spent"
	Revoked        Refusal = "revoked"
	Unknown        Refusal = "unknown"
	IDTaken        Refusal = "id_taken"
	MachineRevoked Refusal = "machine_revoked"
	BadRequest     Refusal = "bad_request"
	Busy           Refusal = "busy"
)

const askForAnother = `ask your administrator for a new one from "skilltail invite"`

var refusals = map[Refusal]struct {
	err    error
	remedy string
}{
	Expired:        {ErrExpired, askForAnother},
	Spent:          {ErrSpent, askForAnother},
	Revoked:        {ErrRevoked, askForAnother},
	Unknown:        {ErrUnknown, askForAnother},
	IDTaken:        {ErrIDTaken, `if this machine had it and lost its key, ask your administrator for a credential from "skilltail enroll"`},
	MachineRevoked: {ErrMachineRevoked, `ask your administrator for a credential from "skilltail enroll"`},
	BadRequest:     {ErrBadRequest, "check that the centre's skilltail is no older than this one"},
	Busy:           {ErrUnreachable, "it answers, but can't store the enrolment just now, so try again"},
}
