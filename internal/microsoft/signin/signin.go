// Package signin gets access tokens from Entra ID, by a method that is always
// chosen explicitly. Secrets come from the environment or a file.
package signin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// Method is a way to sign in.
type Method string

// The methods, named as in the settings.
const (
	ClientSecret     Method = "client-secret"
	Certificate      Method = "certificate"
	ManagedIdentity  Method = "managed-identity"
	WorkloadIdentity Method = "workload-identity"
	AzureCLI         Method = "azure-cli"
	DeviceCode       Method = "device-code"
	// ReadyToken uses a token that was obtained elsewhere, and cannot renew it.
	ReadyToken Method = "token"
)

// Settings says who signs in, and how. It holds no secret.
type Settings struct {
	Method Method
	// TenantID and ClientID default to AZURE_TENANT_ID and AZURE_CLIENT_ID.
	// For a managed identity, a ClientID picks a user-assigned one.
	TenantID, ClientID string
	// SecretFile holds the method's secret, in place of its variable: the client
	// secret (AZURE_CLIENT_SECRET), the certificate's password
	// (AZURE_CLIENT_CERTIFICATE_PASSWORD) or the ready token (PBI_TOKEN).
	SecretFile string
	// CertificateFile is PEM or PKCS#12, with its private key. It defaults to AZURE_CLIENT_CERTIFICATE_PATH.
	CertificateFile string
	// FederatedTokenFile is for workload identity. It defaults to AZURE_FEDERATED_TOKEN_FILE.
	FederatedTokenFile string
}

// Options connects sign-in to its surroundings.
type Options struct {
	// Transport defaults to that of an empty microsoft.Network.
	Transport http.RoundTripper
	// Timeout limits each request to the sign-in service. It defaults to 30 seconds.
	Timeout time.Duration
	// Prompt shows a person where to enter a device code. DeviceCode needs it.
	Prompt func(message string)
}

// New checks the settings and reads the secrets, but contacts nobody until a token is asked for.
func New(cloud microsoft.Cloud, s Settings, opts Options) (microsoft.TokenSource, error) {
	if s.Method == ReadyToken {
		return newReady(cloud, s)
	}
	if s.Method == "" {
		return nil, errors.New("no sign-in method is chosen: " + choices)
	}
	s.TenantID = cmp.Or(s.TenantID, fromEnvironment("AZURE_TENANT_ID"))
	s.ClientID = cmp.Or(s.ClientID, fromEnvironment("AZURE_CLIENT_ID"))
	s.CertificateFile = cmp.Or(s.CertificateFile, os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH"))
	s.FederatedTokenFile = cmp.Or(s.FederatedTokenFile, os.Getenv("AZURE_FEDERATED_TOKEN_FILE"))
	client, err := clientOptions(cloud, s.Method, opts)
	if err != nil {
		return nil, err
	}
	r := recipe{Settings: s, client: client, prompt: opts.Prompt}
	first, err := r.build()
	if err != nil {
		return nil, fmt.Errorf("sign-in by %s: %w", s.Method, err)
	}
	return &source{recipe: r, credential: first, gate: make(chan struct{}, 1), grants: map[string]grant{}}, nil
}

const choices = "use client-secret, certificate, managed-identity, workload-identity, azure-cli, device-code or token"
