package orchestrator.github;

import java.net.URI;
import java.util.Set;
import orchestrator.text.Text;

/** The addresses that an image may be fetched from: GitHub's own, and no host that a comment's writer could choose. */
public record ImageHosts(URI server, URI api) {
    /** Where github.com keeps uploads and files. Camo is not among them, since it passes on what any host serves. */
    private static final Set<String> OF_GITHUB_COM = Set.of(
            "user-images.githubusercontent.com",
            "private-user-images.githubusercontent.com",
            "raw.githubusercontent.com",
            "media.githubusercontent.com",
            "objects.githubusercontent.com",
            "github-production-user-asset-6210df.s3.amazonaws.com");

    public boolean include(URI address) {
        if (address.getHost() == null || address.getRawUserInfo() != null) {
            return false;
        }
        var host = hostOf(address);
        var own = hostOf(server);
        boolean named = host.equals(own)
                || (own.equals("github.com") ? OF_GITHUB_COM.contains(host) : host.endsWith("." + own));
        return (named && sameWay(address, server)) || (host.equals(hostOf(api)) && sameWay(address, api));
    }

    private static String hostOf(URI address) {
        return Text.lower(String.valueOf(address.getHost()));
    }

    private static boolean sameWay(URI address, URI known) {
        return known.getScheme().equalsIgnoreCase(address.getScheme()) && portOf(address) == portOf(known);
    }

    private static int portOf(URI address) {
        if (address.getPort() >= 0) {
            return address.getPort();
        }
        return "https".equalsIgnoreCase(address.getScheme()) ? 443 : 80;
    }
}
