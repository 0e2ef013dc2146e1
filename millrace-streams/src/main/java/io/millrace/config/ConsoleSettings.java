package io.millrace.config;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.streams.StreamsConfig;

/** The settings of {@code millrace-console}. The engine knows them, so that it can tell a typo from a missing jar. */
public final class ConsoleSettings {
    public static final String PORT = "millrace.console.port";
    public static final String HOST = "millrace.console.host";
    public static final String ADVERTISED_HOST = "millrace.console.advertised.host";
    public static final String TOKEN = "millrace.console.token";
    public static final String KEYSTORE = "millrace.console.ssl.keystore.location";
    public static final String KEYSTORE_PASSWORD = "millrace.console.ssl.keystore.password";
    public static final String TRUSTSTORE = "millrace.console.ssl.truststore.location";
    public static final String TRUSTSTORE_PASSWORD = "millrace.console.ssl.truststore.password";
    public static final String MAX_REQUESTS = "millrace.console.max.requests";

    private static final Pattern PORTS = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");
    private static final int MAX_PORT = 65_535;

    private final AbstractConfig values;

    /** The ports to try in turn, of which 0 stands for any. */
    public record Ports(int first, int last) {}

    public ConsoleSettings(StreamsConfig config) {
        values = new AbstractConfig(
                addTo(new ConfigDef()),
                withPortAsText(config.originalsWithPrefix(MillraceSettings.PREFIX, false)),
                false);
    }

    /** Adds the console's settings to these. */
    public static ConfigDef addTo(ConfigDef definitions) {
        return definitions
                .define(
                        PORT,
                        ConfigDef.Type.STRING,
                        "",
                        (name, value) -> parse(value),
                        Importance.MEDIUM,
                        "The console's port.")
                .define(
                        HOST,
                        ConfigDef.Type.STRING,
                        "127.0.0.1",
                        new ConfigDef.NonEmptyString(),
                        Importance.MEDIUM,
                        "Its address.")
                .define(
                        ADVERTISED_HOST,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "Where the other instances reach it.")
                .define(
                        TOKEN,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.MEDIUM,
                        "The bearer token that requests must carry.")
                .define(
                        KEYSTORE,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "Its key and certificate, which turn TLS on.")
                .define(
                        KEYSTORE_PASSWORD,
                        ConfigDef.Type.PASSWORD,
                        null,
                        Importance.LOW,
                        "Opens that file and its key.")
                .define(
                        TRUSTSTORE,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "The certificates that vouch for the others.")
                .define(TRUSTSTORE_PASSWORD, ConfigDef.Type.PASSWORD, null, Importance.LOW, "Opens that file.")
                .define(
                        MAX_REQUESTS,
                        ConfigDef.Type.INT,
                        32,
                        Range.between(1, 1024),
                        Importance.LOW,
                        "Requests served at once.");
    }

    /** A single port may be given as a number. */
    static Map<String, Object> withPortAsText(Map<String, Object> given) {
        Map<String, Object> all = new HashMap<>(given);
        all.computeIfPresent(PORT, (name, port) -> port.toString());
        return all;
    }

    private static Optional<Ports> parse(Object value) {
        if (value == null || value.toString().isEmpty()) {
            return Optional.empty();
        }
        Matcher match = PORTS.matcher(value.toString());
        if (match.matches()) {
            int first = Integer.parseInt(match.group(1));
            int last = match.group(2) == null ? first : Integer.parseInt(match.group(2));
            if (first <= last && last <= MAX_PORT) {
                return Optional.of(new Ports(first, last));
            }
        }
        throw new ConfigException(PORT, value, "Give a port such as 7070, a range such as 7070-7079, or 0 for any.");
    }

    /** Empty if the console is off. */
    public Optional<Ports> ports() {
        return parse(values.getString(PORT));
    }

    /** The value of one of the settings that are plain text, unless it is empty. */
    public Optional<String> text(String name) {
        return Optional.ofNullable(values.getString(name)).filter(text -> !text.isEmpty());
    }

    /** The value of the token or of a password. */
    public Optional<String> secret(String name) {
        return Optional.ofNullable(values.getPassword(name)).map(Password::value);
    }

    public int maxRequests() {
        return values.getInt(MAX_REQUESTS);
    }
}
