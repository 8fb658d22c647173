package signin

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// explain turns the library's error into a cause and a fix. It does not wrap
// the original, which holds the request and so the secret.
func explain(err error, method Method, secret string) *microsoft.SignInError {
	failure := &microsoft.SignInError{}
	said, _, _ := strings.Cut(err.Error(), "To troubleshoot")
	if failed, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && failed.RawResponse != nil {
		response := failed.RawResponse
		said = describe(response)
		// A success that could not be read was cut off or garbled.
		failure.Temporary = response.StatusCode/100 != 4 && response.StatusCode/100 != 3 ||
			response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusRequestTimeout
		failure.RetryAfter = microsoft.RetryAfter(response.Header)
	} else {
		// The library quotes a reply that it could not parse, token and all.
		said, _, _ = strings.Cut(said, "raw message was")
		said, _, _ = strings.Cut(said, "{")
		failure.Temporary, failure.Fix = withoutReply(said, method)
	}
	failure.Cause = strings.TrimSuffix(microsoft.Scrub(said, secret), ".")
	if failure.Code = codeIn(said); failure.Code != "" {
		if cause, fix := diagnose(strings.TrimPrefix(failure.Code, "AADSTS")); cause != "" {
			failure.Cause, failure.Fix, failure.Temporary = cause, fix, false
		}
	}
	return failure
}

// describe uses only the error fields of a reply, since a garbled success may hold a token.
func describe(response *http.Response) string {
	body, _ := runtime.Payload(response)
	reply, _ := microsoft.Decode[struct {
		Error       string `json:"error"`
		Description string `json:"error_description"`
		Message     string `json:"message"`
	}](body)
	return cmp.Or(reply.Description, reply.Message, reply.Error, "the sign-in service gave an unusable reply: HTTP "+response.Status)
}

// withoutReply judges a failure that the library passes on as text alone.
func withoutReply(said string, method Method) (temporary bool, fix string) {
	switch {
	case method == AzureCLI:
		return false, "Check that the Azure CLI is installed, and run: az login --allow-no-subscriptions"
	case strings.Contains(said, strayHost):
		return false, "Check the cloud and authority in the settings"
	case strings.Contains(said, "x509: "):
		return false, "If a proxy inspects TLS here, name its certificate as the CA file"
	case method == ManagedIdentity:
		return true, "A managed identity works only on an Azure resource that has one assigned"
	case method == DeviceCode:
		return false, "Run the command again, and enter the code before it expires" // Trying again would prompt again.
	}
	return true, "Check the network and the proxy"
}

func codeIn(text string) string {
	_, rest, _ := strings.Cut(text, "AADSTS")
	if digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]; digits != "" {
		return "AADSTS" + digits
	}
	return ""
}

// diagnose knows the AADSTS codes that a first set-up tends to meet.
func diagnose(code string) (cause, fix string) {
	switch code {
	case "7000215":
		return "the client secret is wrong", "Use the secret's Value, not its Secret ID; if the value is lost, add a new secret to the app registration"
	case "7000222":
		return "the client secret has expired", "Add a new one under Certificates & secrets in the app registration"
	case "700016":
		return "the tenant has no application with this client id", "Copy both ids again from the app registration's Overview: the Application (client) ID, not the Object ID"
	case "90002", "900023":
		return "the tenant was not found", "Check the tenant id, and that the cloud in the settings is the tenant's"
	case "900382", "900432", "90038", "500011", "70011":
		return "this tenant does not offer the API that was asked for", "Check that the cloud in the settings is the tenant's, and that someone there has signed in to Power BI"
	case "7000112":
		return "the application is disabled", "Enable sign-in for it under Enterprise applications in Entra ID"
	case "7000229":
		return "the application has no service principal in this tenant", "Have an administrator create one: az ad sp create --id CLIENT_ID"
	case "700027":
		return "the certificate is not registered for this application, or has expired", "Upload its public part under Certificates & secrets in the app registration"
	case "700024":
		return "the signed assertion is outside its time of validity", "Check this machine's clock, and that the federated token file is being refreshed"
	case "70021", "70025", "700211", "700212", "700213":
		return "no federated credential matches this workload", "Add one to the app registration with the workload's exact issuer, subject and audience"
	case "7000218":
		return "the application does not allow sign-in without a secret", "For device code, turn on Allow public client flows under Authentication in the app registration"
	case "65001":
		return "nobody has consented to the application's delegated permissions", "Have an administrator grant consent under API permissions in the app registration"
	case "50076", "50079", "50078", "70043", "700082", "50173":
		return "the user has to sign in again, perhaps with a second factor", "Sign in afresh; for unattended runs use a service principal"
	case "53003", "530036", "50105":
		return "a Conditional Access or assignment rule blocks this sign-in", "Find the attempt in Entra ID's sign-in log, which names the rule"
	case "70019", "70020":
		return "the device code expired before it was entered", "Run the command again"
	}
	return "", ""
}
