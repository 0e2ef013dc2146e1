package io.millrace.config;

import static org.apache.kafka.streams.StreamsConfig.CLIENT_TAG_PREFIX;
import static org.apache.kafka.streams.StreamsConfig.MAX_RACK_AWARE_ASSIGNMENT_TAG_KEY_LENGTH;
import static org.apache.kafka.streams.StreamsConfig.MAX_RACK_AWARE_ASSIGNMENT_TAG_LIST_SIZE;
import static org.apache.kafka.streams.StreamsConfig.MAX_RACK_AWARE_ASSIGNMENT_TAG_VALUE_LENGTH;
import static org.apache.kafka.streams.StreamsConfig.RACK_AWARE_ASSIGNMENT_TAGS_CONFIG;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.StreamsConfig;

/** The tags that say where an instance runs. They travel with every rebalance, hence the limits on their size. */
public final class ClientTags {
    private ClientTags() {}

    public static Map<String, String> of(StreamsConfig config) {
        Map<String, String> tags = new HashMap<>();
        config.originalsWithPrefix(CLIENT_TAG_PREFIX)
                .forEach((key, value) ->
                        tags.put(key.trim(), Objects.toString(value, "").trim()));
        return tags;
    }

    static void check(StreamsConfig config) {
        if (config.originals().keySet().stream().anyMatch(name -> name.trim().equals(CLIENT_TAG_PREFIX))) {
            throw new ConfigException("The setting client.tag. needs a tag's name after the last dot.");
        }
        Map<String, String> tags = of(config);
        if (tags.size() > MAX_RACK_AWARE_ASSIGNMENT_TAG_LIST_SIZE) {
            throw new ConfigException("There may be only %d settings with the prefix %s"
                    .formatted(MAX_RACK_AWARE_ASSIGNMENT_TAG_LIST_SIZE, CLIENT_TAG_PREFIX));
        }
        List<String> required = config.getList(RACK_AWARE_ASSIGNMENT_TAGS_CONFIG);
        if (required.contains("")) {
            throw new ConfigException(RACK_AWARE_ASSIGNMENT_TAGS_CONFIG, required, "One of the tags has no name.");
        }
        for (String key : required) {
            if (!tags.containsKey(key)) {
                throw new ConfigException(
                        RACK_AWARE_ASSIGNMENT_TAGS_CONFIG,
                        required,
                        "The tag '%s' has no value. Set one under the prefix %s".formatted(key, CLIENT_TAG_PREFIX));
            }
        }
        tags.forEach(ClientTags::checkSize);
    }

    private static void checkSize(String key, String value) {
        String name = CLIENT_TAG_PREFIX + key;
        if (key.length() > MAX_RACK_AWARE_ASSIGNMENT_TAG_KEY_LENGTH) {
            throw new ConfigException(
                    name,
                    key,
                    "The longest name that a tag may have is " + MAX_RACK_AWARE_ASSIGNMENT_TAG_KEY_LENGTH + ".");
        }
        if (value.isEmpty()) {
            throw new ConfigException(name, "[]", "A tag needs a value.");
        }
        if (value.length() > MAX_RACK_AWARE_ASSIGNMENT_TAG_VALUE_LENGTH) {
            throw new ConfigException(
                    name,
                    value,
                    "The longest value that a tag may have is " + MAX_RACK_AWARE_ASSIGNMENT_TAG_VALUE_LENGTH + ".");
        }
    }
}
