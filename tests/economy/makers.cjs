// Answers a list of requests on stdin with the makers' package, whose folder is in NODE_PATH.
const core = require("@metaplex-foundation/mpl-core");
const { createNoopSigner } = require("@metaplex-foundation/umi");
const base = require("@metaplex-foundation/mpl-core/dist/src/generated/types/assetV1AccountData");

const context = { programs: { getPublicKey: (_name, address) => address } };
const hex = (bytes) => Buffer.from(bytes).toString("hex");

const answers = {
  instruction(name, input) {
    for (const role of ["payer", "authority", ...(name === "createV1" ? ["asset"] : [])]) {
      if (input[role]) input[role] = createNoopSigner(input[role]);
    }
    const [{ programId, keys, data }] = core[name](context, input).getInstructions();
    return [programId, keys.map((key) => [key.pubkey, key.isSigner, key.isWritable]), hex(data)];
  },

  write(asset, plugins) {
    const head = base.getAssetV1AccountDataSerializer().serialize({ key: core.Key.AssetV1, ...asset });
    if (!plugins.length) return hex(head);
    let offset = head.length + 9;
    const registry = [];
    const bodies = plugins.map(({ plugin, authority }) => {
      const body = core.getPluginSerializer().serialize(plugin);
      registry.push({ pluginType: core.PluginType[plugin.__kind], authority, offset });
      offset += body.length;
      return body;
    });
    const header = { key: core.Key.PluginHeaderV1, pluginRegistryOffset: offset };
    const records = { key: core.Key.PluginRegistryV1, registry, externalRegistry: [] };
    const types = "@metaplex-foundation/mpl-core/dist/src/generated/types/pluginRegistryV1AccountData";
    return hex(Buffer.concat([
      head,
      core.getPluginHeaderV1AccountDataSerializer().serialize(header),
      ...bodies,
      require(types).getPluginRegistryV1AccountDataSerializer().serialize(records),
    ]));
  },

  read(content) {
    const asset = core.deserializeAssetV1({ data: Buffer.from(content, "hex") });
    const plugins = {};
    for (const [name, plugin] of Object.entries(asset)) {
      const tag = core.PluginType[name[0].toUpperCase() + name.slice(1)];
      if (tag !== undefined) plugins[tag] = plugin.authority.address ?? plugin.authority.type;
    }
    const { owner, name, uri, updateAuthority } = asset;
    return {
      owner, name, uri, plugins,
      updater: updateAuthority.type === "Address" ? updateAuthority.address : null,
      attributes: (asset.attributes?.attributeList ?? []).map(({ key, value }) => [key, value]),
      frozen: core.isFrozen(asset),
    };
  },
};

const requests = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(requests.map(([kind, ...given]) => answers[kind](...given))));
