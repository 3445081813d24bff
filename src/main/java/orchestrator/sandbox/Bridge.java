package orchestrator.sandbox;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The program that runs inside each sandbox, and joins loopback ports there to the socket of the daemon's proxy. Its
 * class file is all that a sandbox gets of the daemon, so it uses only the JDK. Every run waits for it to start, so
 * it starts without a lambda, which is slow to link.
 */
public final class Bridge extends Thread {
    private static final int MAX_HEAD_BYTES = 64 << 10;

    private final String proxy;
    private final ServerSocketChannel server;

    /** The host and port that this port stands for; empty for the proxy itself. */
    private final String destination;

    private Bridge(String proxy, ServerSocketChannel server, String destination) {
        this.proxy = proxy;
        this.server = server;
        this.destination = destination;
    }

    /** Takes the proxy's socket, and a file with a line for each port: address, port and any destination. */
    public static void main(String[] arguments) throws IOException {
        for (var line : Files.readAllLines(Path.of(arguments[1]))) {
            var fields = line.split(" ", -1);
            try {
                var server = ServerSocketChannel.open()
                        .bind(new InetSocketAddress(fields[0], Integer.parseInt(fields[1])), 256);
                new Bridge(arguments[0], server, fields[2]).start();
            } catch (IOException | IllegalArgumentException e) {
                // A host may have no IPv6.
                if (!fields[0].equals("::1")) {
                    throw e;
                }
            }
        }
        System.out.println("listening");
    }

    /** Waits for one connection, and leaves the next to a new thread. */
    @Override
    public void run() {
        try (var client = accept();
                var outside = SocketChannel.open(UnixDomainSocketAddress.of(proxy))) {
            client.setOption(StandardSocketOptions.TCP_NODELAY, true);
            if (!destination.isEmpty()) {
                send(outside, String.join(" ", "CONNECT", destination, "HTTP/1.1\r\n\r\n"));
                if (!head(outside).startsWith("HTTP/1.1 200")) {
                    return;
                }
            }
            join(client, outside);
        } catch (IOException hungUp) {
            // The program sees its connection end.
        }
    }

    private SocketChannel accept() throws IOException {
        try {
            return server.accept();
        } finally {
            new Bridge(proxy, server, destination).start();
        }
    }

    /** Copies both ways until both have ended. */
    static void join(SocketChannel one, SocketChannel other) {
        var back = new Thread(() -> copy(other, one));
        back.setDaemon(true);
        back.start();
        copy(one, other);
        try {
            back.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Copies to the end, or until either side fails, and then tells the receiver that no more will come. */
    static void copy(SocketChannel from, SocketChannel to) {
        var buffer = ByteBuffer.allocate(16 << 10);
        try {
            try {
                while (from.read(buffer.clear()) >= 0) {
                    write(to, buffer.flip());
                }
            } finally {
                to.shutdownOutput();
            }
        } catch (IOException hungUp) {
            // The copy in the other direction ends for the same reason.
        }
    }

    /** The head of an HTTP message, read so that no byte of what follows is taken. */
    static String head(SocketChannel from) throws IOException {
        var head = new StringBuilder();
        var one = ByteBuffer.allocate(1);
        while (head.length() < 4 || head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            if (head.length() == MAX_HEAD_BYTES || from.read(one.clear()) < 0) {
                throw new IOException("the head of an HTTP message was cut short, or is longer than 64 KiB");
            }
            head.append((char) (one.get(0) & 0xff));
        }
        return head.toString();
    }

    static void send(SocketChannel to, String text) throws IOException {
        write(to, ByteBuffer.wrap(text.getBytes(StandardCharsets.ISO_8859_1)));
    }

    private static void write(SocketChannel to, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            to.write(bytes);
        }
    }
}
