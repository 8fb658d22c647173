package server

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/config"
)

// address is where the server listens, and by which names it is reached.
type address struct {
	listen string
	// origin is the scheme and host that people open, and prefix the path: "" or like /headwater.
	origin, prefix string
	hosts          []string
	proxies        []netip.Prefix
}

func readAddress(s config.Server) (a address, err error) {
	if a.listen, err = listenAddress(s.Listen); err != nil {
		return a, err
	}
	if s.PublicURL != "" {
		if err := a.readPublicURL(s.PublicURL); err != nil {
			return a, err
		}
	}
	for _, host := range s.Hosts {
		a.hosts = append(a.hosts, hostName(host))
	}
	for _, text := range s.TrustedProxies {
		proxy, err := netip.ParsePrefix(text)
		if one, notOne := netip.ParseAddr(text); notOne == nil {
			proxy, err = one.Unmap().Prefix(one.Unmap().BitLen())
		}
		if err != nil {
			return a, fmt.Errorf("server.trusted_proxies: %q is not an IP address or a range like 10.0.0.0/8", text)
		}
		a.proxies = append(a.proxies, proxy)
	}
	return a, a.checkReach(s)
}

// listenAddress takes a port alone to mean loopback.
func listenAddress(text string) (string, error) {
	address := text
	if !strings.Contains(text, ":") {
		address = "127.0.0.1:" + text
	}
	_, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return "", fmt.Errorf("%q is not an address to listen on, like %s", text, config.DefaultListen)
	}
	return address, nil
}

func (a *address) readPublicURL(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return errors.New("server.public_url must be the address that people open, like https://bi.example or https://bi.example/headwater")
	}
	a.prefix = strings.TrimSuffix(path.Clean("/"+u.Path), "/")
	if strings.Trim(strings.ToLower(a.prefix), "abcdefghijklmnopqrstuvwxyz0123456789-._~/") != "" {
		return errors.New("the path of server.public_url may hold only letters, digits, slashes and -._~")
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	a.origin = u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
	a.hosts = append(a.hosts, hostName(u.Host))
	return nil
}

// checkReach refuses to be reachable from another machine without Entra ID and HTTPS.
func (a address) checkReach(s config.Server) error {
	outside := slices.DeleteFunc(append([]string{hostName(a.listen)}, a.hosts...), isLoopback)
	switch {
	case len(outside) == 0:
		return nil
	case !s.OIDC.IsSet():
		name := outside[0]
		if name == "" {
			name = a.listen
		}
		return fmt.Errorf("%s is not a loopback address, and serving other machines needs sign-in through Entra ID (server.oidc); use %s, or see docs/server.md",
			name, config.DefaultListen)
	case a.origin == "":
		return errors.New("serving other machines needs server.public_url, the address that people open")
	case !a.isSecure() && !isLoopback(a.hosts[0]):
		return errors.New("server.public_url must start with https, through server.tls or a reverse proxy: plain HTTP would expose people's sessions")
	}
	return nil
}

// bind settles an origin that depends on the port taken.
func (a *address) bind(at net.Addr, s config.Server) {
	if a.origin != "" {
		return
	}
	scheme, host := "http://", at.String()
	if s.TLS.CertificateFile != "" {
		scheme = "https://"
	}
	// Entra ID sends people back over plain HTTP only to this name.
	if _, port, _ := net.SplitHostPort(host); s.OIDC.IsSet() || hostName(a.listen) == "localhost" {
		host = "localhost:" + port
	}
	a.origin = scheme + host
}

func (a address) isSecure() bool { return strings.HasPrefix(a.origin, "https:") }

func hostName(hostAndPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostAndPort}).Hostname()), ".")
}

func isLoopback(name string) bool {
	ip, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && ip.IsLoopback()
}

func (a address) isProxy(ip netip.Addr) bool {
	return slices.ContainsFunc(a.proxies, func(p netip.Prefix) bool { return p.Contains(ip) })
}

func parseIP(text string) netip.Addr {
	text = strings.TrimSpace(text)
	ip, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		ip = withPort.Addr()
	}
	return ip.Unmap().WithZone("")
}

// client is the nearest sender that is not a trusted proxy. What lies beyond it is its own word.
func (a address) client(r *http.Request) netip.Addr {
	client := parseIP(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		sender := parseIP(hop)
		if !a.isProxy(client) || !sender.IsValid() {
			break
		}
		client = sender
	}
	return client
}

// askedHost is the name under which the client asked.
func (a address) askedHost(r *http.Request) string {
	if forwarded, _, _ := strings.Cut(r.Header.Get("X-Forwarded-Host"), ","); forwarded != "" && a.isProxy(parseIP(r.RemoteAddr)) {
		return hostName(strings.TrimSpace(forwarded))
	}
	return hostName(r.Host)
}

// admitsHost stops another site from pointing its own name at this server. Monitors may also use an IP address.
func (a address) admitsHost(r *http.Request, monitoring bool) bool {
	name := a.askedHost(r)
	return isLoopback(name) || slices.Contains(a.hosts, name) || monitoring && parseIP(name).IsValid()
}

// localPath returns next, under the prefix, if it is a path on this server, and otherwise the home page.
func (a address) localPath(next string) string {
	home := a.prefix + "/"
	u, err := url.Parse(next)
	if err != nil || len(next) > 2000 || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(u.Path, `\`) {
		return home
	}
	if u.Path != "/" && strings.TrimSuffix(u.Path, "/") != path.Clean(u.Path) || strings.HasPrefix(u.Path, "//") {
		return home
	}
	if strings.HasPrefix(strings.TrimPrefix(u.Path, a.prefix)+"/", "/signin/") {
		return home // the page about a failed sign-in links back to itself
	}
	if u.Path == a.prefix || strings.HasPrefix(u.Path, home) {
		return next
	}
	return a.prefix + next
}
