package orchestrator.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import orchestrator.process.Unavailable;

/** The certificate authorities that are trusted: Java's, the system's, which git trusts, and those that are named. */
final class Authorities {
    private static final int MAX_BYTES = 4 << 20;
    private static final List<Path> SYSTEM = Stream.of(
                    "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")
            .map(Path::of)
            .toList();
    private static final Pattern PEM =
            Pattern.compile("-----BEGIN CERTIFICATE-----[A-Za-z\\d+/=\\s]+-----END CERTIFICATE-----");

    private Authorities() {}

    static SSLContext with(List<Path> named) {
        try {
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init((KeyStore) null);
            var all = new HashSet<Certificate>(
                    List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()));
            Stream.concat(SYSTEM.stream(), named.stream())
                    .flatMap(Authorities::blocks)
                    .distinct()
                    .forEach(block -> certificate(block).ifPresent(all::add));
            var store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (var certificate : all) {
                store.setCertificateEntry(Integer.toString(store.size()), certificate);
            }
            trust.init(store);
            var context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new Unavailable("the trusted certificates cannot be loaded: " + e.getMessage(), e);
        }
    }

    /** None for a file that cannot be read: if it was needed, the failed request says what to set. */
    private static Stream<String> blocks(Path file) {
        try (var in = Files.newInputStream(file)) {
            return PEM.matcher(new String(in.readNBytes(MAX_BYTES), UTF_8))
                    .results()
                    .map(found -> found.group());
        } catch (IOException unreadable) {
            return Stream.empty();
        }
    }

    /** One that Java cannot parse must not cost the rest of its bundle. */
    private static Optional<Certificate> certificate(String block) {
        try {
            return Optional.of(CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(block.getBytes(UTF_8))));
        } catch (CertificateException unparsed) {
            return Optional.empty();
        }
    }
}
