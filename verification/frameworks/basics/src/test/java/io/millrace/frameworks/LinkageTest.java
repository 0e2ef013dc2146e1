package io.millrace.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** Millrace is compiled against the newest kafka-clients. All that it names must be in the oldest, which are here. */
class LinkageTest {
    private static final String CLIENTS = "org/apache/kafka/(clients|common)/.*";

    private final Map<String, ClassNode> classes = new HashMap<>();
    private final Set<String> found = new TreeSet<>();
    private final Set<String> missing = new TreeSet<>();

    /** A remapper is shown every type, method and field that a class names. */
    private final Remapper references = new Remapper(Opcodes.ASM9) {
        @Override
        public String map(String type) {
            if (type.matches(CLIENTS)) {
                (load(type) == null ? missing : found).add(type);
            }
            return type;
        }

        @Override
        public String mapMethodName(String owner, String name, String descriptor) {
            return mapFieldName(owner, name, descriptor);
        }

        @Override
        public String mapFieldName(String owner, String name, String descriptor) {
            if (owner.startsWith("org/apache/kafka/") || owner.startsWith("io/millrace/")) {
                (has(owner, name, descriptor) ? found : missing).add(owner + "." + name + descriptor);
            }
            return name;
        }
    };

    @ParameterizedTest
    @ValueSource(classes = {KafkaStreams.class, TopologyTestDriver.class})
    void theModuleOfThisClassLinks(Class<?> member) throws Exception {
        assertThat(location(Consumer.class).toString()).contains("kafka-clients-4.1.");
        Path module = location(member);
        if (Files.isDirectory(module)) {
            scan(module);
        } else {
            try (FileSystem jar = FileSystems.newFileSystem(module)) {
                scan(jar.getPath("/"));
            }
        }
        assertThat(found).anyMatch(name -> name.matches(CLIENTS));
        assertThat(missing).as("not in kafka-clients 4.1").isEmpty();
    }

    @Test
    void whatCameWithLaterClientsIsMissed() {
        references.map("org/apache/kafka/common/errors/BootstrapResolutionException");
        references.mapMethodName(
                "org/apache/kafka/clients/consumer/MockConsumer", "losePartitions", "(Ljava/util/Collection;)V");
        assertThat(missing).hasSize(2);
    }

    private static Path location(Class<?> type) throws Exception {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    private void scan(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                new ClassReader(Files.readAllBytes(file))
                        .accept(new ClassRemapper(new ClassNode(), references), ClassReader.SKIP_DEBUG);
            }
        }
    }

    private boolean has(String owner, String name, String descriptor) {
        ClassNode type = owner == null ? null : load(owner);
        if (type == null) {
            return false;
        }
        if (type.methods.stream().anyMatch(method -> method.name.equals(name) && method.desc.equals(descriptor))
                || type.fields.stream().anyMatch(field -> field.name.equals(name) && field.desc.equals(descriptor))) {
            return true;
        }
        return !name.equals("<init>")
                && Stream.concat(Stream.of(type.superName), type.interfaces.stream())
                        .anyMatch(parent -> has(parent, name, descriptor));
    }

    private ClassNode load(String name) {
        return classes.computeIfAbsent(name, absent -> {
            try (InputStream bytes = ClassLoader.getSystemResourceAsStream(name + ".class")) {
                if (bytes == null) {
                    return null;
                }
                var type = new ClassNode();
                new ClassReader(bytes).accept(type, ClassReader.SKIP_CODE);
                return type;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
