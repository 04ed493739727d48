from mlcore.catalogue.entry import Method

METHODS: list[Method] = []
