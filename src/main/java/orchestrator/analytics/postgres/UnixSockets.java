package orchestrator.analytics.postgres;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import javax.net.SocketFactory;

/** Lets the driver, which knows only TCP, reach a server on its local socket as libpq does. */
public final class UnixSockets extends SocketFactory {
    private final String path;

    /** The driver calls this by reflection. */
    public UnixSockets(String path) {
        this.path = path;
    }

    @Override
    public Socket createSocket() throws IOException {
        return new Local(SocketChannel.open(UnixDomainSocketAddress.of(path)));
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress from, int fromPort) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort) throws IOException {
        return createSocket();
    }

    /** The driver's TCP options land on the unconnected socket that this extends, which also keeps the timeout. */
    private static final class Local extends Socket {
        private final SocketChannel channel;
        private final Selector selector = Selector.open();

        Local(SocketChannel channel) throws IOException {
            this.channel = channel;
            channel.configureBlocking(false);
        }

        @Override
        public void connect(SocketAddress ignored, int timeout) {}

        @Override
        public boolean isConnected() {
            return true;
        }

        @Override
        public InputStream getInputStream() {
            return new InputStream() {
                @Override
                public int read() throws IOException {
                    var one = new byte[1];
                    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
                }

                @Override
                public int read(byte[] bytes, int offset, int length) throws IOException {
                    int count;
                    while ((count = channel.read(ByteBuffer.wrap(bytes, offset, length))) == 0 && length > 0) {
                        await(SelectionKey.OP_READ, getSoTimeout());
                    }
                    return count;
                }
            };
        }

        @Override
        public OutputStream getOutputStream() {
            return new OutputStream() {
                @Override
                public void write(int one) throws IOException {
                    write(new byte[] {(byte) one}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    var rest = ByteBuffer.wrap(bytes, offset, length);
                    while (rest.hasRemaining()) {
                        if (channel.write(rest) == 0) {
                            await(SelectionKey.OP_WRITE, 0);
                        }
                    }
                }
            };
        }

        @Override
        public synchronized void close() throws IOException {
            try (channel;
                    selector) {
                super.close();
            }
        }

        private void await(int operation, int timeoutMillis) throws IOException {
            channel.register(selector, operation);
            if (selector.select(ready -> {}, timeoutMillis) == 0 && timeoutMillis > 0) {
                throw new SocketTimeoutException();
            }
        }
    }
}
