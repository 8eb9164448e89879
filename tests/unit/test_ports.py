import socket

from harness.servers import PORTS, free_port


def test_servers_that_have_not_started_yet_get_different_ports():
    assert len({free_port() for _ in range(2000)}) == 2000


def test_a_port_in_use_is_passed_over():
    with socket.create_server(("127.0.0.1", taken := free_port())):
        assert taken not in {free_port() for _ in PORTS}
