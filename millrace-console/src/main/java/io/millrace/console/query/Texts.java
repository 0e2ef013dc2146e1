package io.millrace.console.query;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.millrace.state.StoreCodec;
import io.millrace.state.typed.StoreFace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.jspecify.annotations.Nullable;

/** Shows one store's keys and values as JSON, and reads keys as it shows them. */
final class Texts<K, V> {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS, DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .addModule(new SimpleModule()
                    .addSerializer(TemporalAccessor.class, ToStringSerializer.instance)
                    .addSerializer(TemporalAmount.class, ToStringSerializer.instance))
            .build();

    final StoreFace<K, V> face;
    /** As far as the deserializers' classes declare them. */
    final Optional<JavaType> keyType;

    final Optional<JavaType> valueType;

    private final String store;
    private final StoreCodec<K, V> codec;
    private final boolean serializerIsLambda;

    Texts(String store, StoreFace<K, V> face) {
        this.store = store;
        this.face = face;
        this.codec = face.codec();
        this.keyType = typeOf(codec.keySerde().deserializer());
        this.valueType = typeOf(codec.valueSerde().deserializer());
        this.serializerIsLambda = codec.keySerde().serializer().getClass().isSynthetic();
    }

    private static Optional<JavaType> typeOf(Deserializer<?> deserializer) {
        return Arrays.stream(MAPPER.getTypeFactory()
                        .findTypeParameters(MAPPER.constructType(deserializer.getClass()), Deserializer.class))
                .filter(type -> !type.isJavaLangObject())
                .findFirst();
    }

    /**
     * An object that is stored as JSON is shown as it is stored, so that the application's own mapping holds, whichever
     * library it uses. Any other is shown by its properties, or failing that by its {@code toString}.
     */
    static JsonNode show(@Nullable Object object, byte[] stored) {
        if (object instanceof String text) {
            return TextNode.valueOf(text);
        }
        if (object instanceof byte[] || object instanceof Bytes || object instanceof ByteBuffer) {
            return TextNode.valueOf(
                    Base64.getEncoder().encodeToString(object instanceof byte[] own ? own : bytesOf(object)));
        }
        if (object instanceof Windowed<?> windowed) {
            ObjectNode shown = MAPPER.createObjectNode();
            shown.set("key", show(windowed.key(), new byte[0]));
            return shown.put("start", windowed.window().start())
                    .put("end", windowed.window().end());
        }
        return asStored(object, stored)
                .or(() -> attempt(() -> MAPPER.readTree(MAPPER.writeValueAsBytes(object))))
                .or(() -> attempt(() -> printed(String.valueOf(object))))
                .orElseGet(() -> TextNode.valueOf(String.valueOf(object)));
    }

    /** The same as one string. Stored JSON keeps every character, where a reader of JSON may round numbers and sort names. */
    static JsonNode showAsText(@Nullable Object object, byte[] stored) {
        JsonNode shown = show(object, stored);
        if (shown.isNull() || shown.isTextual()) {
            return shown;
        }
        boolean verbatim =
                !(object instanceof Windowed<?>) && asStored(object, stored).isPresent();
        return TextNode.valueOf(verbatim ? new String(stored, StandardCharsets.UTF_8) : shown.toString());
    }

    private static Optional<JsonNode> asStored(@Nullable Object object, byte[] stored) {
        boolean scalar =
                object == null || object instanceof Number || object instanceof Boolean || object instanceof Enum<?>;
        return !scalar && looksLikeJson(object, stored) ? attempt(() -> MAPPER.readTree(stored)) : Optional.empty();
    }

    /** Avro's records print as JSON. */
    private static @Nullable JsonNode printed(String text) throws IOException {
        return text.startsWith("{") ? MAPPER.readTree(text) : null;
    }

    /** Binary bytes can happen to be digits, so a bare number counts only if the object prints as it. */
    private static boolean looksLikeJson(@Nullable Object object, byte[] stored) {
        return stored.length > 0
                && (stored[0] == '{'
                        || stored[0] == '['
                        || stored[0] == '"'
                        || ("-0123456789tf".indexOf(stored[0]) >= 0
                                && String.valueOf(object).equals(new String(stored, StandardCharsets.UTF_8))));
    }

    private static byte[] bytesOf(Object wrapper) {
        if (wrapper instanceof Bytes bytes) {
            return bytes.get();
        }
        ByteBuffer buffer = ((ByteBuffer) wrapper).duplicate();
        byte[] copy = new byte[buffer.remaining()];
        buffer.get(copy);
        return copy;
    }

    /**
     * The bytes of the key that is shown as this text. A serde tells its type poorly, so several readings are tried. One
     * counts only if the store's own serde brings it back as the same text: a misread key would be reported as absent.
     */
    byte[] key(String text) {
        List<Callable<Object>> readings = new ArrayList<>();
        keyType.ifPresent(type -> {
            readings.add(() -> MAPPER.convertValue(text, type));
            readings.add(() -> MAPPER.readValue(text, type));
        });
        readings.add(() -> decoded(text.getBytes(StandardCharsets.UTF_8)));
        readings.add(() -> decoded(MAPPER.writeValueAsBytes(text)));
        readings.add(() -> decoded(Base64.getDecoder().decode(text)));
        attempt(() -> windowed(MAPPER.readTree(text)))
                .ifPresent(all -> all.forEach(bytes -> readings.add(() -> decoded(bytes))));
        // A lambda refuses a wrong type with a cast. Another serializer might register a schema for it.
        if (serializerIsLambda) {
            readings.addAll(List.of(() -> text, () -> Long.valueOf(text), () -> Integer.valueOf(text)));
        }
        for (Callable<Object> reading : readings) {
            Optional<byte[]> bytes = attempt(() -> {
                byte[] encoded = encoded(reading.call());
                return isShownAs(show(decoded(encoded), encoded), text) ? encoded : null;
            });
            if (bytes.isPresent()) {
                return bytes.get();
            }
        }
        throw new QueryException(
                QueryException.Reason.BAD_KEY,
                "That is no key of store %s%s."
                        .formatted(
                                store,
                                keyType.map(type -> ", whose keys are of "
                                                + type.getRawClass().getTypeName())
                                        .orElse("")),
                "Write it as the store's entries show it, or give its bytes with encoding=base64.");
    }

    /** The bytes that a windowed key may have: each usual form of its key, before a time window and before a session. */
    private static List<byte[]> windowed(JsonNode shown) throws IOException {
        JsonNode key = shown.required("key");
        long start = shown.required("start").longValue();
        long end = shown.required("end").longValue();
        List<byte[]> keys = new ArrayList<>(List.of(
                key.asText().getBytes(StandardCharsets.UTF_8),
                MAPPER.writeValueAsBytes(key),
                ByteBuffer.allocate(Long.BYTES).putLong(key.longValue()).array(),
                ByteBuffer.allocate(Integer.BYTES).putInt(key.intValue()).array()));
        attempt(() -> Base64.getDecoder().decode(key.asText())).ifPresent(keys::add);
        List<byte[]> all = new ArrayList<>();
        for (byte[] bytes : keys) {
            all.add(ByteBuffer.allocate(bytes.length + Long.BYTES)
                    .put(bytes)
                    .putLong(start)
                    .array());
            all.add(ByteBuffer.allocate(bytes.length + 2 * Long.BYTES)
                    .put(bytes)
                    .putLong(end)
                    .putLong(start)
                    .array());
        }
        return all;
    }

    private static boolean isShownAs(JsonNode shown, String text) throws IOException {
        if (shown.isTextual()) {
            return shown.textValue().equals(text);
        }
        return !shown.isNull() && shown.equals(Texts::compare, MAPPER.readTree(text));
    }

    private static int compare(JsonNode a, JsonNode b) {
        if (a.isNumber() && b.isNumber()) {
            return a.decimalValue().compareTo(b.decimalValue());
        }
        return a.equals(b) ? 0 : 1;
    }

    /** The bytes with which all keys start whose text starts with this. */
    byte[] prefix(String text) {
        return attempt(() -> {
                    byte[] bytes = key(text);
                    byte[] longer = key(text + "a");
                    return decoded(longer) instanceof String && Arrays.mismatch(bytes, longer) == bytes.length
                            ? bytes
                            : null;
                })
                .orElseThrow(() -> new QueryException(
                        QueryException.Reason.BAD_KEY,
                        "The keys of store %s are not plain text.".formatted(store),
                        "Give the bytes of the prefix with encoding=base64."));
    }

    private K decoded(byte[] bytes) {
        return codec.key(bytes, new RecordHeaders());
    }

    @SuppressWarnings("unchecked") // A wrong type fails in the serializer.
    private byte[] encoded(Object key) {
        return codec.keyBytes((K) key, new RecordHeaders());
    }

    /** Serdes refuse what is not theirs with any exception, whose message may quote it. */
    private static <T> Optional<T> attempt(Callable<@Nullable T> conversion) {
        try {
            return Optional.ofNullable(conversion.call());
        } catch (Exception e) {
            return Optional.empty();
        }
    }
}
