"""Hydra imports this package before it composes, which is the only way into DVC's composition of conf/."""

import sys

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from opb.config import env
from opb.config import files as conf_files
from opb.config.dataset_dep import dataset_dep
from opb.config.stamp import stamp

env.register()
# `dvc exp run` composes in its own process, whose arguments hold the overrides.
OmegaConf.register_new_resolver("opb_conf", lambda system, dataset: stamp(system, dataset, sys.argv[1:]), replace=True)
OmegaConf.register_new_resolver("opb_dep", dataset_dep, replace=True)
for name, settings in conf_files.plugins().items():
    ConfigStore.instance().store(group="system", name=name, node=settings)
