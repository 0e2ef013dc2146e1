package org.apache.kafka.streams.state;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/** The address at which an instance serves queries, from its {@code application.server}. */
public class HostInfo {
    // An optional scheme, then a host name or an IP address, in brackets or not, and the port.
    private static final Pattern ENDPOINT =
            Pattern.compile("(?:[\\w.%-]*://)?\\[?(?<host>[\\w.%:-]+)]?:(?<port>\\d{1,9})");

    private final String host;
    private final int port;

    public HostInfo(String host, int port) {
        this.host = host;
        this.port = port;
    }

    /**
     * Reads {@code host:port}, and returns null for a null or blank text.
     *
     * @throws ConfigException if the text has another form
     */
    public static HostInfo buildFromEndpoint(String endPoint) {
        if (endPoint == null || endPoint.isBlank()) {
            return null;
        }
        Matcher parts = ENDPOINT.matcher(endPoint);
        if (!parts.matches()) {
            throw new ConfigException("The endpoint " + endPoint + " does not have the form host:port.");
        }
        return new HostInfo(parts.group("host"), Integer.parseInt(parts.group("port")));
    }

    /** Stands for a host that is not known. */
    public static HostInfo unavailable() {
        return new HostInfo("unavailable", -1);
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof HostInfo that && Objects.equals(host, that.host) && port == that.port;
    }

    @Override
    public int hashCode() {
        return 31 * Objects.hashCode(host) + port;
    }

    @Override
    public String toString() {
        return "HostInfo{host='" + host + "', port=" + port + "}";
    }
}
