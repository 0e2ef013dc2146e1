package io.millrace.console.http;

import io.millrace.config.ConsoleSettings;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Where the console listens, whom it answers, and how it proves itself. Unsafe settings are refused here. */
public final class Security {
    private static final Pattern TOKEN = Pattern.compile("[!-~]{16,}");
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    private static final Pattern PORT = Pattern.compile(":\\d*$");
    private static final String BEARER = "Bearer ";

    final InetAddress bound;
    final String advertisedHost;
    final @Nullable SSLContext tls;
    private final @Nullable String token;

    /** Throws a {@link ConfigException} that names the setting to correct. */
    public Security(ConsoleSettings settings) {
        String host = settings.text(ConsoleSettings.HOST).orElse("127.0.0.1");
        try {
            bound = InetAddress.getByName(host);
            String given = settings.text(ConsoleSettings.ADVERTISED_HOST).orElse("");
            if (!given.isEmpty()) {
                advertisedHost = given;
            } else {
                advertisedHost =
                        bound.isAnyLocalAddress() ? InetAddress.getLocalHost().getHostAddress() : host;
            }
        } catch (UnknownHostException e) {
            throw new ConfigException("The console cannot find its address (%s). Correct %s, or set %s."
                    .formatted(e.getMessage(), ConsoleSettings.HOST, ConsoleSettings.ADVERTISED_HOST));
        }
        token = settings.secret(ConsoleSettings.TOKEN).orElse(null);
        if (token == null && !bound.isLoopbackAddress()) {
            throw new ConfigException(
                    "%s is %s, which other machines can reach. Set %s too, to the same secret on all instances."
                            .formatted(ConsoleSettings.HOST, host, ConsoleSettings.TOKEN));
        }
        if (token != null && !TOKEN.matcher(token).matches()) {
            throw new ConfigException(
                    ConsoleSettings.TOKEN + " must have at least 16 characters, all of them visible ASCII.");
        }
        tls = tlsOf(settings);
    }

    private static @Nullable SSLContext tlsOf(ConsoleSettings settings) {
        if (settings.text(ConsoleSettings.KEYSTORE).isEmpty()) {
            if (settings.text(ConsoleSettings.TRUSTSTORE).isPresent()
                    || settings.secret(ConsoleSettings.KEYSTORE_PASSWORD).isPresent()) {
                throw new ConfigException(
                        "The console's settings for TLS need %s too.".formatted(ConsoleSettings.KEYSTORE));
            }
            return null;
        }
        try {
            KeyStore own = load(settings, ConsoleSettings.KEYSTORE, ConsoleSettings.KEYSTORE_PASSWORD);
            boolean hasKey = false;
            for (String alias : Collections.list(own.aliases())) {
                hasKey |= own.isKeyEntry(alias);
            }
            if (!hasKey) {
                throw new GeneralSecurityException("it holds no private key");
            }
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(
                    own,
                    settings.secret(ConsoleSettings.KEYSTORE_PASSWORD)
                            .orElse("")
                            .toCharArray());
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(
                    settings.text(ConsoleSettings.TRUSTSTORE).isEmpty()
                            ? own
                            : load(settings, ConsoleSettings.TRUSTSTORE, ConsoleSettings.TRUSTSTORE_PASSWORD));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new ConfigException(
                    "%s cannot be used for TLS: %s".formatted(ConsoleSettings.KEYSTORE, e.getMessage()));
        }
    }

    private static KeyStore load(ConsoleSettings settings, String location, String password) {
        String file = settings.text(location).orElseThrow();
        try {
            return KeyStore.getInstance(
                    new File(file),
                    settings.secret(password).map(String::toCharArray).orElse(null));
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new ConfigException(location, file, "%s. Check the file and %s.".formatted(e.getMessage(), password));
        }
    }

    /** A page from elsewhere can have its own name resolve to loopback, but its requests still bear that name. */
    void checkHost(@Nullable List<String> headers) {
        if (!bound.isLoopbackAddress()) {
            return;
        }
        String host = headers == null || headers.size() != 1
                ? ""
                : PORT.matcher(headers.get(0)).replaceFirst("").toLowerCase(Locale.ROOT);
        if (!LOOPBACK.matcher(host).matches()
                && !host.equalsIgnoreCase(advertisedHost)
                && !host.equalsIgnoreCase("[" + advertisedHost + "]")) {
            throw new Refusal(
                    403,
                    "bad-host",
                    "The Host header does not name this machine. Use localhost, or set %s to the name."
                            .formatted(ConsoleSettings.ADVERTISED_HOST));
        }
    }

    void checkToken(@Nullable String header) {
        if (token == null) {
            return;
        }
        String given = header != null && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
                ? header.substring(BEARER.length())
                : "";
        if (!MessageDigest.isEqual(given.getBytes(StandardCharsets.UTF_8), token.getBytes(StandardCharsets.UTF_8))) {
            throw new Refusal(
                    401,
                    "bad-token",
                    "The token is missing or wrong.",
                    "Send the value of %s in the header 'Authorization: Bearer <token>'."
                            .formatted(ConsoleSettings.TOKEN));
        }
    }

    /** The header with which this instance asks others. */
    Optional<String> authorization() {
        return Optional.ofNullable(token).map(BEARER::concat);
    }
}
