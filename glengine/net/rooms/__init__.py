"""What is behind `ge.net.Internet`: the rendezvous server, its client, and paths between peers."""
