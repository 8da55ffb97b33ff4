package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
)

// windowsAddressInUse is WSAEADDRINUSE, which syscall.EADDRINUSE does not match.
const windowsAddressInUse = syscall.Errno(10048)

// listen says what to do about an address that cannot be had.
func listen(address, flag string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	number, notANumber := strconv.ParseUint(port, 10, 16)
	if err != nil || notANumber != nil {
		return nil, fmt.Errorf("--%s is %q, and must be a host and a port, such as 127.0.0.1:8080 or 0.0.0.0:8080", flag, address)
	}
	listener, err := net.Listen("tcp", address)
	switch {
	case err == nil:
		return listener, nil
	case errors.Is(err, syscall.EADDRINUSE), errors.Is(err, windowsAddressInUse):
		next := net.JoinHostPort(host, strconv.FormatUint(number%65535+1, 10))
		return nil, fmt.Errorf("port %d is taken, perhaps by another kubestep; stop that program, or choose another port with --%s %s", number, flag, next)
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("the system does not let this user have port %d; choose another with --%s, above 1023", number, flag)
	}
	return nil, fmt.Errorf("%w; choose another address with --%s", err, flag)
}
