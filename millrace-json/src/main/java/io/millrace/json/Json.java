package io.millrace.json;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import org.apache.kafka.common.serialization.Serde;

/**
 * Makes serdes that write plain JSON in UTF-8, with no headers.
 *
 * <pre>{@code
 * Serde<Order> orders = Json.serde(Order.class);
 * Serde<List<Order>> baskets = Json.serde(new TypeReference<List<Order>>() {});
 * }</pre>
 *
 * <p>Null is a tombstone. Threads may share a serde. A failure is a {@code SerializationException} that names the type and
 * the place. It has no cause, because Jackson's messages quote the record.
 */
public final class Json {
    static final ObjectMapper MAPPER = mapper();

    private Json() {}

    /** For a record, a bean or any other class that {@link #mapper()} can read and write. */
    public static <T> Serde<T> serde(Class<T> type) {
        return serde(type, MAPPER);
    }

    /** For a generic type. */
    public static <T> Serde<T> serde(TypeReference<T> type) {
        return serde(type, MAPPER);
    }

    /** With your own mapper, as it is set up now. */
    public static <T> Serde<T> serde(Class<T> type, ObjectMapper mapper) {
        return new JsonSerde<>(mapper.constructType(type), mapper);
    }

    /** For a generic type, with your own mapper. */
    public static <T> Serde<T> serde(TypeReference<T> type, ObjectMapper mapper) {
        return new JsonSerde<>(mapper.constructType(type), mapper);
    }

    /**
     * Returns a new mapper like the default one, to which you can add. It ignores unknown fields, writes {@code java.time}
     * as ISO text with its offset and zone, keeps every digit of a decimal, and refuses a fraction for a whole number.
     */
    public static ObjectMapper mapper() {
        return JsonMapper.builder()
                .addModules(new JavaTimeModule(), new Jdk8Module())
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE,
                        DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .enable(
                        DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .build();
    }
}
