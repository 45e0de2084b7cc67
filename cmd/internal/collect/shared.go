package collect

import (
	"crypto/hkdf"
	"crypto/sha256"
	"os"

	"github.com/nats-io/jwt/v2"
)

// sharedKey returns a key that is the same for all who hold a credential.
func sharedKey(credsFile string) ([]byte, error) {
	data, err := os.ReadFile(credsFile)
	if err != nil {
		return nil, err
	}
	key, err := jwt.ParseDecoratedUserNKey(data)
	if err != nil {
		return nil, err
	}
	seed, err := key.Seed()
	if err != nil {
		return nil, err
	}
	return hkdf.Key(sha256.New, seed, nil, "skilltail hashes", sha256.Size)
}
